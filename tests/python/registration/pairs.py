"""Pairs of images whose true transform is known. SimpleITK and SciPy make them."""

import os
from pathlib import Path

import numpy as np
import pytest
import SimpleITK as sitk
from scipy import ndimage
from scipy.spatial.transform import Rotation

VOLUMES = ["ct-head-small.mha", "mr-oblique.nii.gz", "mr-coronal.nrrd", "fluorescence-neurons.tif"]
VOLUMES += ["ct-oblique.nii.gz", "ct-head-phantom.mha"]


def data_file(name):
    path = Path(os.environ.get("CLVOX_TEST_DATA", "absent")) / name
    if not path.exists():
        pytest.skip(f"CLVOX_TEST_DATA has no {name}")
    return path


def real(name):
    image = sitk.ReadImage(data_file(name), sitk.sitkFloat32)
    if "neurons" in name:
        image.SetSpacing((2, 2, 5))
    return image


def like(image, values):
    made = sitk.GetImageFromArray(values.astype(np.float32))
    made.CopyInformation(image)
    return made


def texture(size, seed=0, spacing=None):
    """Structure at several scales in an ellipsoid, on a dark background."""
    random, shape = np.random.default_rng(seed), size[::-1]
    scales = [ndimage.gaussian_filter(random.normal(size=shape), sigma) for sigma in (1.5, 4)]
    radius = sum(axis**2 for axis in np.meshgrid(*(np.linspace(-1, 1, n) for n in shape), indexing="ij"))
    values = (5 + sum(each / each.std() for each in scales)) * ndimage.gaussian_filter((radius < 0.8) * 1.0, 1)
    image = sitk.GetImageFromArray((100 * values).astype(np.float32))
    image.SetSpacing(spacing or [1] * len(size))
    return image


def middle(image):
    return image.TransformContinuousIndexToPhysicalPoint([(n - 1) / 2 for n in image.GetSize()])


def linear(image, matrix, shift):
    return sitk.AffineTransform(np.ravel(matrix).tolist(), np.array(shift, float).tolist(), middle(image))


def turn(degrees):
    """In a plane for a number, and else about the vector."""
    if np.ndim(degrees) == 0:
        return turn([0, 0, degrees])[:2, :2]
    return Rotation.from_rotvec(degrees, degrees=True).as_matrix()


def moved(image, truth, grid=None):
    """The moving image for which `truth` takes the points of `image` to its own."""
    background = float(np.percentile(sitk.GetArrayViewFromImage(image), 5))
    return sitk.Resample(image, grid or image, truth.GetInverse(), sitk.sitkLinear, background)


def with_contrast(image, kind):
    """0 changes the scale, 1 the gamma, 2 inverts, and 3 makes the middle values the brightest."""
    values = sitk.GetArrayFromImage(image)
    low, high = np.percentile(values, [0.1, 99.9])
    unit = np.clip((values - low) / (high - low), 0, 1)
    return like(image, 700 * [unit, unit**0.6, 1 - unit, np.sin(2.4 * unit)][kind] - 50)


def with_noise(image, share, random):
    values = sitk.GetArrayFromImage(image)
    return like(image, values + share * np.ptp(values) * random.standard_normal(values.shape, np.float32))


def rigid_motion(image, seed):
    """Up to 30 degrees and a quarter of the field, with noise, cropping and a changed contrast."""
    random, axes = np.random.default_rng(seed), image.GetDimension()
    direction = random.normal(size=3)
    degrees = random.uniform(-30, 30) * (1 if axes == 2 else direction / np.linalg.norm(direction))
    along_axes = random.uniform(-0.25, 0.25, axes) * image.GetSize() * image.GetSpacing()
    truth = linear(image, turn(degrees), np.reshape(image.GetDirection(), (axes, axes)) @ along_axes)
    low, high = (random.uniform(0, 0.12, (2, axes)) * image.GetSize()).astype(int).tolist()
    moving = sitk.Crop(with_contrast(moved(image, truth), seed % 4), low, high)
    return with_noise(moving, 0.03, random), truth


def bent(image, seed, pixels):
    """A fixed image, and the smooth transform that takes its points to those of `image`."""
    axes = image.GetDimension()
    truth = sitk.BSplineTransformInitializer(image, [4] * axes)
    size = pixels * min(image.GetSpacing())
    truth.SetParameters(np.random.default_rng(seed).normal(0, size, truth.GetNumberOfParameters()).tolist())
    background = float(np.percentile(sitk.GetArrayViewFromImage(image), 5))
    return sitk.Resample(image, truth, sitk.sitkLinear, background), truth


def points_in(image, reach=0.5, count=200, where=None):
    """Physical points up to `reach` of the size from the middle, or at pixels where an array is true."""
    random, size = np.random.default_rng(0), np.array(image.GetSize())
    indices = (size - 1) * (0.5 + random.uniform(-reach, reach, (count, len(size))))
    if where is not None:
        indices = random.choice(np.argwhere(where), count)[:, ::-1].astype(float)
    return np.array([image.TransformContinuousIndexToPhysicalPoint(index) for index in indices.tolist()])


def misses(mapped, truth, points, image):
    """In pixels of the image."""
    expected = [truth.TransformPoint(point) for point in points.tolist()]
    indices = [[image.TransformPhysicalPointToContinuousIndex(p) for p in each] for each in (mapped.tolist(), expected)]
    return np.linalg.norm(np.subtract(*indices), axis=1)
