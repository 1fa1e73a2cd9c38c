"""The colour space that the networks work in: the raw RGB of the Canon EOS 5DS R."""

from cc_sdk.cameras.color_matrices import ColorMatrices
from cc_sdk.cameras.colorimetry import A_KELVIN, D65_KELVIN, D65_XYZ
from cc_sdk.cameras.values import read_only
from cc_sdk.color import unit_length

REFERENCE_CAMERA = "canon_5dsr"
"""The built-in profile whose raw RGB is the reference space."""
REFERENCE_SPACE = "canon_eos_5dsr_raw"
# Adobe's ColorMatrix1 and ColorMatrix2.
REFERENCE_MATRICES = ColorMatrices.of(
    {
        A_KELVIN: [[0.6848, -0.1661, -0.0221], [-0.3904, 1.0931, 0.3434], [-0.047, 0.1251, 0.6039]],
        D65_KELVIN: [[0.625, -0.0711, -0.0808], [-0.5153, 1.2794, 0.2636], [-0.1249, 0.2198, 0.561]],
    }
).normalized()
REFERENCE_DAYLIGHT = read_only(unit_length(REFERENCE_MATRICES.at(D65_KELVIN) @ D65_XYZ))
