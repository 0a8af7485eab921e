"""A planner's draft on its way through the gate."""
