"""The planners, which choose a run's next action, and the jobs that bring a planner of their own."""
