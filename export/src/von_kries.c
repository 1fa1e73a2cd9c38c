/* White balance by one gain per channel, for pipelines with no ISP to do it. */
#include "internal.h"

#define SAMPLES_PER_AXIS 96
#define OUT_WHITE 65535.0f
/* A multiple of both periods, 2 and 3, and of any vector length, so that compilers vectorise the loop over it. */
#define BLOCK 48

static const int RGGB_COLORS[] = {0, 1, 1, 2};

typedef struct {
    float black[BLOCK], gain[BLOCK], ceiling;
} scaling;

static inline void scale_values(uint16_t *values, size_t count, const scaling *by)
{
    for (size_t index = 0; index < count; index++) {
        float value = ((float)values[index] - by->black[index]) * by->gain[index] + 0.5f;
        values[index] = (uint16_t)(int32_t)cc_max(cc_min(value, by->ceiling), 0);
    }
}

cc_status cc_von_kries(const cc_frame *frame, const float illuminant[3], uint16_t *out, size_t out_count)
{
    float gains[3], level;
    cc_view view;
    cc_status status = out ? cc_gains_from_one(illuminant, gains) : CC_ERROR_ARGUMENT;
    if (status != CC_OK || (status = cc_view_frame(frame, &view)) != CC_OK)
        return status;
    size_t count = (size_t)view.width * (view.period == 1 ? 3 : 1);
    if (out_count / count < (size_t)view.height)
        return CC_ERROR_BUFFER;
    cc_grid grid = cc_grid_over(&view, SAMPLES_PER_AXIS);
    cc_survey survey = cc_survey_grid(&grid);
    if ((status = cc_clip_level(&grid, &survey, &level)) != CC_OK)
        return status;

    scaling rows[2];
    for (int parity = 0; parity < 2; parity++) {
        rows[parity].ceiling = level / view.span * OUT_WHITE + 0.5f;
        for (int index = 0; index < BLOCK; index++) {
            int site = view.period == 1 ? index % 3 : 2 * parity + index % 2;
            int color = view.period == 1 ? site : RGGB_COLORS[(unsigned)site ^ view.red_site];
            rows[parity].black[index] = view.site_black[site];
            rows[parity].gain[index] = gains[color] * OUT_WHITE / view.span;
        }
    }
    for (int y = 0; y < view.height; y++, out += count) {
        cc_read_row(&view, y, out);
        size_t done = 0;
        for (; done + BLOCK <= count; done += BLOCK)
            scale_values(out + done, BLOCK, &rows[y % 2]);
        scale_values(out + done, count - done, &rows[y % 2]);
    }
    return CC_OK;
}
