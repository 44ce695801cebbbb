"""The pages of `deats explain`: one for an abstract, and one for an extract."""
