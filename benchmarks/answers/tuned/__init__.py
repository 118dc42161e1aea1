"""Answers in the style of public code. The checks were tuned to these.

Each keeps the logic of a program that someone published, and none of its text. Many were right for
their own purpose, and are wrong only for the course's task.
"""
