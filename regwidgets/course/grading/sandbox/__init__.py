"""Run a student's cells in a process that is confined and holds nothing worth stealing.

A *nursery* starts with an empty environment, imports the scientific libraries once and forks a
child for each run. It never sees a notebook, so a child inherits no solution and no classmate's
work. The grader sends the child one cell at a time and trusts nothing that comes back.
"""
