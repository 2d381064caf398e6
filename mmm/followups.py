"""The functions that follow a run, as users get them: their results can `plot` and give their `page`."""

from mmm import diagnostics
from mmm.api import giving, recast
from mmm.experiments.design import designing
from mmm.experiments.design import result as design_result
from mmm.experiments.read import reading
from mmm.experiments.read import result as read_result
from mmm.experiments.suggest import suggestions
from mmm.explanation import explaining
from mmm.model_comparison import comparing
from mmm.planning.allocation import allocating, comparison
from mmm.planning.forecast import forecasting
from mmm.planning.refresh import refreshing
from mmm.reporting.pages import Page
from mmm.reporting.pages.allocation import allocation_page, comparison_page
from mmm.reporting.pages.diagnosis import diagnosis_page
from mmm.reporting.pages.explanation import explanation_page
from mmm.reporting.pages.forecast import forecast_page
from mmm.reporting.pages.geo_design import design_page
from mmm.reporting.pages.geo_result import reading_page
from mmm.reporting.pages.model_comparison import models_page
from mmm.reporting.pages.refresh import refresh_page
from mmm.reporting.pages.suggested_tests import suggestions_page
from mmm.reporting.pages.validation import validation_page
from mmm.reporting.plotting import Plotted


class Allocation(allocating.Allocation, Plotted):
    def page(self) -> Page:
        return allocation_page(self)


class Comparison(comparison.Comparison, Plotted):
    def page(self) -> Page:
        return comparison_page(self)

    def __getitem__(self, name: str) -> Allocation:
        return recast(super().__getitem__(name), Allocation)


class Forecast(forecasting.Forecast, Plotted):
    def page(self) -> Page:
        return forecast_page(self)


class Refresh(refreshing.Refresh, Plotted):
    def page(self) -> Page:
        return refresh_page(self)


class Validation(diagnostics.Validation, Plotted):
    def page(self) -> Page:
        return validation_page(self)


class Explanation(explaining.Explanation, Plotted):
    def page(self) -> Page:
        return explanation_page(self)


class ModelComparison(comparing.ModelComparison, Plotted):
    def page(self) -> Page:
        return models_page(self)


class Diagnosis(diagnostics.Diagnosis, Plotted):
    def page(self) -> Page:
        return diagnosis_page(self)


class Suggestions(suggestions.Suggestions, Plotted):
    def page(self) -> Page:
        return suggestions_page(self)


class GeoDesign(design_result.GeoDesign, Plotted):
    def page(self) -> Page:
        return design_page(self)


class Reading(read_result.Reading, Plotted):
    def page(self) -> Page:
        return reading_page(self)


allocate = giving(Allocation, allocating.allocate)
compare = giving(Comparison, comparison.compare)
forecast = giving(Forecast, forecasting.forecast)
refresh = giving(Refresh, refreshing.refresh)
validate = giving(Validation, diagnostics.validate)
explain = giving(Explanation, explaining.explain)
compare_models = giving(ModelComparison, comparing.compare_models)
diagnose = giving(Diagnosis, diagnostics.diagnose)
suggest_test = giving(Suggestions, suggestions.suggest_test)
design_test = giving(GeoDesign, designing.design_test)
read_test = giving(Reading, reading.read_test)
