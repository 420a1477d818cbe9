def test_the_demo_analyses_real_footage_and_says_which_are_alike(matinee):
    said = matinee.run("demo").stdout
    ids = {each["title"]: each["id"] for each in matinee.json("list", "--state", "done")}
    assert len(ids) == 4
    assert "Most alike  Car phone, badly compressed" in said
    assert matinee.json("status")["urls"]["flower"] in said
    assert (
        matinee.json("show", ids["Big Buck Bunny"])["predicted_genres"][0]["label"] == "Animation"
    )
