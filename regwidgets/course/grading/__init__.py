"""Grade a class: rebuild each notebook, run it confined, judge it outside, and report."""
