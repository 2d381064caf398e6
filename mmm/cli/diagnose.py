"""`mmm diagnose`."""

from mmm.cli.options import ModelId, Out, RunFolder

_PAGE = "diagnosis.html"


def command(folder: RunFolder, out: Out = None, model: ModelId = None) -> None:
    """Show what the ridge penalty does: its trace, collinearity, cross-validation, bias and variance."""
    from mmm.cli.diagnose_summary import print_diagnosis
    from mmm.cli.terminal import print_written
    from mmm.diagnostics import diagnose
    from mmm.output import csv_text, write_files
    from mmm.reporting.diagnosis import diagnosis_page

    result = diagnose(folder, model)
    out = out or (folder.parent if folder.is_file() else folder)
    files = {f"{name}.csv": csv_text(table) for name, table in result.tables().items()}
    archive = write_files(out, "diagnose", files | {_PAGE: diagnosis_page(result).html()})
    print_diagnosis(result)
    print_written(out, _PAGE, archive)
