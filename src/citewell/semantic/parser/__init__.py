"""The learned question parser: link a question to the tables, decode plans under a grammar, and calibrate them.

Its weights are fitted on Spider's training set (Yu et al. 2018, CC BY-SA 4.0) and on model-written questions.
"""
