"""Event coreference types: identity, part-whole or none, from pairs up to graphs."""
