"""Where and how much the groups differ, once the pooled test has said whether they do."""
