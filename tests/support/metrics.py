"""Reading `/metrics` as Prometheus would."""

from prometheus_client.parser import text_string_to_metric_families


async def scrape(remote):
    """Each sample's value, under its name and its labels' values: `parley_matches_finished_total deal`."""
    families = text_string_to_metric_families((await remote.http.get("/metrics")).text)
    samples = (sample for family in families for sample in family.samples)
    return {" ".join([each.name, *each.labels.values()]): each.value for each in samples}
