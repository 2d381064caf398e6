"""The consensus: the searched model, weighed over all the parameters that the data allows."""

from mmm.consensus.sampling import Consensus, market_groups, sample_consensus

__all__ = ["Consensus", "market_groups", "sample_consensus"]
