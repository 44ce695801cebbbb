"""`deats reproduce`: the papers' tables, from training to verdicts.

`variants` lists the models and what each table needs of them. `work.make_unit` trains and measures
one of them, `packing` stores that as a small unit, and `report` reads only units.
"""
