"""One routine for each item of the plan. A routine keeps no state: it reads the situation, and gives a turn."""
