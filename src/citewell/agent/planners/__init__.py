"""The planners of jobs that are larger than one passage."""
