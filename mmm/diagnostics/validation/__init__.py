"""Whether to trust a model, judged by refitting it on other data and under other assumptions."""
