"""Brings a store up to date with a folder."""

from citewell.sync.report import Report, Skipped, Warned
from citewell.sync.run import ReadLimits, Sync
from citewell.sync.walk import leaves_out
from citewell.sync.watch import changes
from citewell.sync.workers import Executor, Workers

__all__ = ["Executor", "ReadLimits", "Report", "Skipped", "Sync", "Warned", "Workers", "changes", "leaves_out"]
