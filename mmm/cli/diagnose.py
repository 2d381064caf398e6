"""`mmm diagnose`."""

from mmm.cli.options import ModelId, Out, RunFolder

_PAGE = "diagnosis.html"


def command(folder: RunFolder, out: Out = None, model: ModelId = None) -> None:
    """Show what the ridge penalty does: its trace, collinearity, cross-validation, bias and variance."""
    from mmm.cli.writing import write_result
    from mmm.diagnostics import diagnose
    from mmm.reporting.pages.diagnosis import diagnosis_brief, diagnosis_page

    result = diagnose(folder, model)
    page = {_PAGE: diagnosis_page(result).html()}
    write_result(folder, out, "diagnose", result.tables(), page, diagnosis_brief(result))
