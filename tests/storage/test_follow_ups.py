import pytest

from schemas.pipeline import FollowUp
from storage import admission, follow_ups
from storage.leases import ClaimLostError
from tasks.pipeline import PIPELINE
from tests.matinee.service.shelf import stocked
from tests.storage.driving import do


def test_only_a_prompt_one_goes_on_while_a_trailer_is_in_the_pipeline(new_trailer):
    [done] = stocked(1)
    do(follow_ups.request, FollowUp.CAPTIONS)
    do(follow_ups.request, FollowUp.FACES, is_prompt=True)
    assert do(follow_ups.next_due, FollowUp.CAPTIONS) == done
    patient, prompt = (
        follow_ups.errand(name, done) for name in (FollowUp.CAPTIONS, FollowUp.FACES)
    )
    token = do(patient.claim)
    do(patient.renew, token)

    new_trailer()
    do(admission.admit, 1, PIPELINE)
    with pytest.raises(ClaimLostError):
        do(patient.renew, token)
    do(patient.hand_back, token)
    assert [do(follow_ups.next_due, name) for name in FollowUp] == [done, None]
    do(prompt.renew, do(prompt.claim))
