"""The parts of the pooled test: designs and bins, label-free features, and their statistics."""
