from starlette.testclient import TestClient

from matinee.service import access
from matinee.web import app


def test_a_viewer_whose_id_has_a_slash_is_imported_described_and_forgotten(empty_servers):
    token = access.create_token("viewings", can_write=True).token
    api = TestClient(app.create(), headers={"Authorization": f"Bearer {token}"})
    assert api.post("/api/viewings", content="viewer,film\neu/1,6").json()["added"] == 1
    described = api.post("/api/viewers/attributes", content="viewer,land\neu/1,DE")
    assert described.json()["attributes"] == ["land"]
    assert api.delete("/api/viewers/eu%2F1").json() == {"viewers": 1, "viewings": 1}
