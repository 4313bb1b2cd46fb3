"""The models that score a pair of mentions, and their ensembles."""
