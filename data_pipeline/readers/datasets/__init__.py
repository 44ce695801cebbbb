"""Readers of particular data sets, each in the layout that its authors published."""
