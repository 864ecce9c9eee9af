import numpy as np
import pytest

from tests.integration.face.scenes import PORTRAIT
from vivavoce_common.media.container import open_recording
from vivavoce_common.media.video import sample_frames
from vivavoce_face import models
from vivavoce_face.vision.faces import FaceTracker
from vivavoce_face.vision.networks import Networks
from vivavoce_face.vision.picture import Picture
from vivavoce_face.vision.runtime import Network

LIPS = [61, 40, 0, 270, 291, 321, 17, 91, 13, 14]
LIDS = [33, 159, 133, 145, 362, 386, 263, 374]


@pytest.fixture(scope="module")
def meshes():
    """The fine and the plain mesh of the same crops, in the crop's pixels."""
    networks, plain = Networks(models.paths()), Network(models.paths()["mesh"])
    tracker, pairs = FaceTracker(networks), []
    with open_recording(PORTRAIT) as recording:
        for picture in map(Picture, sample_frames(recording, rate=2)):
            crop = tracker.follow(picture, scan=False).region
            points = plain(picture.rgb(crop, plain.side))[0].reshape(-1, 3) / plain.side
            both = networks.mesh(picture, crop), crop.place(points)
            pairs.append([mesh[:, :2] / crop.size * plain.side for mesh in both])
    return [np.array(each) for each in zip(*pairs, strict=True)]


@pytest.mark.parametrize("part", [LIPS, LIDS], ids=["lips", "lids"])
def test_the_heads_put_each_part_at_the_height_where_the_plain_mesh_has_it(meshes, part):
    """Patches cut half a cell off lift the lips by a pixel, which reads as a smile."""
    fine, plain = meshes
    assert (fine[:, part, 1] - plain[:, part, 1]).mean() == pytest.approx(0, abs=0.5)


@pytest.mark.parametrize(("iris", "corners"), [(468, [33, 133]), (473, [362, 263])])
def test_each_iris_is_in_its_own_eye(meshes, iris, corners):
    fine, _ = meshes
    left, right = fine[:, corners].transpose(1, 0, 2)
    off_centre = np.linalg.norm(fine[:, iris] - (left + right) / 2, axis=1)
    assert (off_centre < np.linalg.norm(right - left, axis=1) / 4).all()
