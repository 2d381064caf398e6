"""The way in: propose a config for a table, and check one before running it."""

from mmm.onboarding.checking import DataCheck, check
from mmm.onboarding.proposal import Proposal, init

__all__ = ["DataCheck", "Proposal", "check", "init"]
