"""The routes, one module a subject. Each does its work in a queue, through a view that is bound to its caller."""
