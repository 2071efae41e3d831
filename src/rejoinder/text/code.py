"""Blocks of code in a post's text. Readers put each between two lines that open with three backticks."""

import re

FENCE = "```"
CODE_BLOCK = re.compile(rf"^{FENCE}.*?(?:^{FENCE}|\Z)", re.DOTALL | re.MULTILINE)
