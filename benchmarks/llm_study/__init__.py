"""The parts of `benchmarks.llm`."""
