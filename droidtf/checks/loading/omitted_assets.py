"""Why a model that lies in the project is missing from the app."""

from droidtf.app.app import App
from droidtf.core.findings import Finding
from droidtf.core.records import replace


def with_omitted_asset(finding: Finding, app: App, name: str) -> Finding:
    """Adds the cause, where the file is in the project and the build leaves it out."""
    omitted = app.build.omitted_assets.get(name) if app.build else None
    if omitted is None:
        return finding
    places = (*finding.locations, omitted.blob.at("model", "not packaged under this name"))
    return replace(finding, causes=(f"the build {omitted.fate}",), remedy=omitted.advice, locations=places)
