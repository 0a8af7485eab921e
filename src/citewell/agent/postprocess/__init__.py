"""From a loop's outcome to the `Answer` that the user gets."""
