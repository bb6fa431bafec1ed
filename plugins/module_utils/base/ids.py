"""The names by which every release recognizes what belongs to this collection."""

import uuid

# Never change this: it is how every later release knows the namespaces that this one made.
UUID_SEED = uuid.UUID("7b1f6f0e-52a4-4c59-9d0b-3c8e5d7a41c6")

# Stands for the namespace that the pmem role makes.
OWN_PMEM = "pmem"
