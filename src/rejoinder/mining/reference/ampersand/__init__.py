"""AMPERSAND (Chakrabarty et al. 2019): BERT on every proposition, and again on every pair that might be linked."""
