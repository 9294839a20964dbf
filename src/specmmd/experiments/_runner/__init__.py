"""Settings, the plan, simulation, storage and verification."""
