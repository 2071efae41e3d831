"""Training AMPERSAND (Chakrabarty et al. 2019): `rejoinder train --recipe ampersand`."""
