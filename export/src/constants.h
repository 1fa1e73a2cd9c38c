/* Written by scripts/make_c_constants.py. The Python modules explain these numbers: change them there. */
#ifndef CC_CONSTANTS_H
#define CC_CONSTANTS_H

/* cc_sdk/cameras/colorimetry.py */
#define A_KELVIN 2856.0f
#define D50_KELVIN 5003.0f
#define D65_KELVIN 6504.0f
#define MAX_DUV 0.05f

/* cc_sdk/cameras/color_matrices.py */
#define WARMEST_ADAPTED_KELVIN 2300.0f
#define COOLEST_ADAPTED_KELVIN 25000.0f

/* cc_sdk/cameras/lights.py */
#define CALIBRATION_KELVIN {1800.0f, 15000.0f}

/* cc_sdk/cameras/plausibility.py */
#define DAYLIGHT_RED_RANGE {0.18f, 1.25f}
#define DAYLIGHT_BLUE_RANGE {0.35f, 1.45f}
#define NEUTRAL_DAYLIGHT_DEG 0.3f
#define MOST_CONDITION 1000.0f
#define DIAGONAL_WITHIN 0.01f
#define SAME_ROW_SUMS 0.005f
#define FURTHEST_SENSOR 32.0f
#define NEAR_SENSOR 12.0f
#define MARGIN_SHARE 0.7f
#define LEAST_MARGIN 1.6f
#define MOST_MARGIN 3.8f

/* cc_sdk/cameras/calibration.py */
#define NO_CROSS_TALK 0.1f
#define OTHER_SENSOR_DEG 3.0f

/* cc_sdk/cameras/fit.py */
#define FIT_ROUNDS 3

/* cc_sdk/cameras/camera.py */
#define MOST_DAYLIGHT_MISS_DEG 5.0f
#define MOST_UNIT_RATIO 1.5f

/* cc_sdk/frames/thumbnail/sampling.py */
#define CC_SAMPLES_PER_AXIS 176

/* cc_sdk/frames/companding.py */
#define CODES 65536

/* cc_sdk/frames/shading/maps.py */
#define MOST_GAIN 64

/* cc_sdk/frames/shading_choice.py */
#define LEAST_MIRED 100
#define MOST_MIRED 500
#define MIRED_STEP 20
#define SAME_SURFACE 0.015f
#define MIRED_PER_UNEVENNESS 45.0f

/* cc_sdk/frames/statistics.py */
#define ROUNDING 1.001f

/* cc_sdk/frames/thumbnailing.py */
#define SAMPLES_PER_CELL 3
#define LEAST_UNCLIPPED_SHARE 0.01

/* cc_sdk/frames/levels.py */
#define CC_CLIP_MARGIN 0.98f

/* cc_sdk/frames/thumbnail/clipping.py */
#define OUTLIER_SHARE 0.001
#define FEWEST_CODES 128
#define FEWEST_ON_PLATEAU 4
#define ON_PLATEAU_PER_ABOVE 10
#define LEAST_VARIATION 0.005
#define TIMES_STEADIER 4
#define SHADES 256
#define FEW_SHADES 3
#define FLAT_SHARE 0.75
#define SPOT_REACH 28
#define LOWEST_CLIP 0.75f
#define FAR_ABOVE_WHITE 2.5f
#define PLATEAU_WIDTH 0.01f
#define SHOULDER 0.95f
#define NEARLY_EQUAL 0.92f

/* cc_sdk/frames/thumbnail/darkness.py */
#define NOISE_STEP 4
#define FEWEST_DARK 8
#define LEAST_DARK_SHARE 0.01
#define LOUDEST_NOISE 0.1f
#define TIMES_HOTTER 4.0f
#define LIT_SHARE 0.73f
#define LIT_NOISE_LEVELS 1.7f
#define LIT_SHARE_OF_BRIGHTEST 0.5f

/* cc_sdk/frames/checks/black.py */
#define FEWEST_SAMPLES 1089
#define MOST_SAMPLES 8192
#define ONE_UNDER_FLOOR_IN 500
#define ONE_OVER_TOP_IN 100
#define LOWEST_PEDESTAL_CODE 8
#define RAW_GREEN 1.25
#define SUNKEN_CELLS 0.1
#define SUNKEN_DEPTH 0.25
#define SUNKEN_STANDARD_ERRORS 4
#define DARK_CODES 4
#define DARK_SHARE_OF_SPAN 0.02
#define DARK_SHARE_OF_BLACK 0.25
#define DARK_SHARE_OF_DIP 0.25
#define BLACK_ERROR 0.002
#define PICTURE_VARIANCE 1.25
#define LEAST_VARIANCE 1e-09
#define COLORED 0.7
#define LIT_IF_COLORED 0.5
#define LIT_IF_NEUTRAL 2.0
#define STEEP 4
#define LOWEST_PEDESTAL 0.01f
#define HIGHEST_PEDESTAL 0.2f
#define FLOOR_SPREAD 0.3f
#define OTHER_COLOR 1.2f
#define USUAL_PEDESTALS {64.0f, 128.0f, 256.0f, 512.0f, 1024.0f, 2048.0f, 4096.0f}
#define USUAL_PEDESTAL_MISS 0.03f

/* cc_sdk/frames/checks/byte_order.py */
#define SWAP_ROWS 8
#define SWAP_COLUMNS 96
#define TIMES_SMOOTHER 4
#define FEWEST_LOW_BYTES 16

/* cc_sdk/frames/checks/direction.py */
#define MOST_RISE_HALFWAY 0.65f
#define TOP_OF_FALL_OFF 1.05f
#define DARK_CORNER 0.8f

/* cc_sdk/frames/thumbnail/cells.py */
#define CC_CELL_SIDE 8
#define CC_MOST_CELLS_PER_AXIS 6
#define FAINT_CODES 8
#define FAINT_SHARE_OF_BLACK 0.125f
#define FAINT_SHARE_OF_TOP 0.02f

/* cc_sdk/frames/checks/pattern.py */
#define FEWEST_CELLS 3
#define BRIGHTER 1.2
#define DIAGONAL_EVIDENCE {0.02, 1.0}
#define PAIR_EVIDENCE {0.15, 2.5}
#define LEAST_CONTRAST 0.25
#define TILE 24
#define MOST_TILES_PER_AXIS 6
#define FEWEST_TILES 6
#define STANDARD_ERRORS 2.0f
#define BLOCK_CONTRAST 0.2f
#define TIMES_STRONGER 2.0f
#define BLOCK_AGREEMENT 0.4f

/* cc_sdk/modelfile/contract.py */
#define NO_SIGNAL_ERROR_DEG 20.0f

/* cc_sdk/estimation/controls.py */
#define TINT_HALVINGS 6
#define CHANNEL_FLOOR 0.01f
#define LOWEST_KELVIN 1500.0f
#define HIGHEST_KELVIN 25000.0f
#define LARGEST_DUV 0.05f
#define INSIDE_MIRED 0.05f
#define INSIDE_DUV 2e-05f
#define DAYLIGHT_DUV 0.0032f
#define LAMP_KELVIN 4000.0f
#define DAYLIGHT_KELVIN 5000.0f

/* cc_sdk/estimation/tracking/glance.py */
#define GLANCE_SAMPLES_PER_AXIS 48
#define TILE_SIDE 4
#define WITNESS_TILES 3
#define FEWEST_COMPARED_CELLS 8
#define FLAT 0.005f

/* cc_sdk/estimation/tracking/light_filter.py */
#define FRAME_INTERVAL_S 0.03333333333333333
#define LONGEST_INTERVAL_S 1000000.0
#define FASTEST_SPEED 100.0
#define LIGHT_SCATTERS 0.25
#define SCATTERS_PER_TEXTURE 3.5
#define LIGHT_TEXTURE 0.4
#define SAME_CHROMA 0.05
#define NEW_VIEW 0.5
#define NOVELTY_POWER 6
#define MOST_NOVELTY 2.0
#define SCATTER_AS_TEXTURE 2.0
#define LIGHT_NOVELTY 0.12
#define CAMERA_NOVELTY 0.01
#define SPENDING_S 0.25
#define DUE_NOVELTY 0.1
#define DUE_S 0.99
#define VIEW_WEIGHT 0.4
#define VIEW_VARIANCE 0.5
#define SURPRISE 3.0
#define SURPRISE_GAIN 2.0
#define DOUBTFUL_DEG 15.0
#define USUAL_ERROR_DEG 2.0
#define LEAST_ERROR_DEG 0.5
#define MOST_ERROR_DEG 180.0
#define GLIDE_S 0.025
#define SURER_NOVELTY 0.5
#define EASING_S 0.3
#define ARRIVED_DEG 0.3
#define AT_REST 0.0001

#endif
