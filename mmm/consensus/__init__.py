"""The consensus: the searched model, weighed over all the parameters that the data allows."""

from mmm.consensus.sampling import Consensus, sample_consensus

__all__ = ["Consensus", "sample_consensus"]
