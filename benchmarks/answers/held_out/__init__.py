"""Held-out answers, written from the task texts alone and model-labelled before any check ran.
They measure the checks fairly only for as long as no check is tuned to them."""
