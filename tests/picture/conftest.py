import pytest

pytest.register_assert_rewrite("tests.picture.checks")


@pytest.fixture(params=[1, 4], ids=["1x", "4x"])
def samples(request):
    return request.param
