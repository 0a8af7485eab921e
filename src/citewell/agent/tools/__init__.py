"""What a planner can call. `base.py` has the protocol, and `registry.py` says which runs get each tool."""
