"""The sections of the report: each turns results into tables and figures."""
