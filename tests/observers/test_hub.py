from nbprof._events import Hub, Site
from nbprof._model import Kind


def test_a_site_that_is_made_in_the_middle_of_another_gets_its_own_id(monkeypatch):
    hub = Hub()

    def interrupted(id, kind, *rest):
        if kind is Kind.SYNC:
            hub.site(Kind.OTHER, "garbage collection", ())
        return Site(id, kind, *rest)

    monkeypatch.setattr("nbprof._events.hub.Site", interrupted)
    sync = hub.site(Kind.SYNC, "float", ())

    assert [site.id for site in hub.sites] == [0, 1]
    assert hub.sites[sync.id] is sync
