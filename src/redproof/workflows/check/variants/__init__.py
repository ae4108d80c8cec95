"""The last part of the run step: trying wrong versions of the change, to see which of them the tests notice.

step.py       chooses what to search, and shares the searches between the workers
searches.py   goes through the variants of one statement, or of one definition
trials.py     tries one variant on the tests that ran its lines, and makes sure of a red
survivors.py  runs the whole suite on the variants that got through, before any is called a gap
patches.py    writes a survivor as a diff
"""
