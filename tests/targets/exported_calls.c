/* The header's inline calls under names that ctypes can find. */
#include "cc_camera.h"

const size_t workspace_bytes = sizeof(cc_workspace);

int from_tensor(cc_workspace *work, float *light) { return cc_estimate_from_tensor(NULL, work, light, NULL); }

#if CC_TRUNK_OUTPUTS
int before_trunk(cc_workspace *work, int8_t *input) { return cc_before_trunk(work, input); }

int after_trunk(cc_workspace *work, const int8_t *const *outputs, float *light)
{
    return cc_after_trunk(NULL, work, outputs, light, NULL);
}
#endif
