#include "core/space/learner.h"

static bool is_size(double value)
{
    return value >= 1 && value <= UINT32_MAX && value == floor(value);
}

double tbp_alignment_of(double value)
{
    uint32_t size = is_size(value) ? (uint32_t)value : 1;
    return size & (~size + 1);
}

bool tbp_add_plain_inputs(const tbp_design_space *space, tbp_inputs *inputs, tbp_diag *diag)
{
    for (size_t i = 0; i < space->parameter_count; i++) {
        const tbp_space_parameter *parameter = &space->parameters[i];
        /* Of two names, one says it all. */
        size_t count =
            parameter->is_named && parameter->level_count > 2 ? parameter->level_count : 1;
        for (size_t level = 0; level < count; level++) {
            tbp_input input = {TBP_INPUT_VALUE, (uint16_t)i, 0};
            if (parameter->is_named)
                input =
                    (tbp_input){TBP_INPUT_IS_NAME, (uint16_t)i, (uint16_t)parameter->levels[level]};
            if (!TBP_PUSH(inputs, input, diag))
                return false;
        }
    }
    return true;
}

/* Whether its alignment orders the values otherwise than their size does. */
static bool has_own_alignment(const tbp_space_parameter *parameter)
{
    bool falls = false;
    for (size_t i = 0; i < parameter->level_count; i++) {
        if (parameter->is_named || !is_size(parameter->levels[i]))
            return false;
        falls |= i && tbp_alignment_of(parameter->levels[i]) <
                          tbp_alignment_of(parameter->levels[i - 1]);
    }
    return falls;
}

bool tbp_add_alignment_inputs(const tbp_design_space *space, tbp_inputs *inputs, tbp_diag *diag)
{
    for (size_t i = 0; i < space->parameter_count; i++)
        if (has_own_alignment(&space->parameters[i]) &&
            !TBP_PUSH(inputs, ((tbp_input){TBP_INPUT_ALIGNMENT, (uint16_t)i, 0}), diag))
            return false;
    return true;
}

static bool is_positive(const tbp_space_parameter *parameter)
{
    return !parameter->is_named && parameter->levels[0] > 0;
}

bool tbp_add_pair_inputs(const tbp_design_space *space, tbp_inputs *inputs, tbp_diag *diag)
{
    enum { PAIRED_PARAMETERS = 24 }; /* beyond these, pairs would drown the parameters */
    if (space->parameter_count > PAIRED_PARAMETERS)
        return true;
    for (size_t i = 0; i < space->parameter_count; i++) {
        for (size_t other = 0; other < i; other++) {
            tbp_input product = {TBP_INPUT_PRODUCT, (uint16_t)i, (uint16_t)other};
            tbp_input ratio = {TBP_INPUT_RATIO, (uint16_t)i, (uint16_t)other};
            if (is_positive(&space->parameters[i]) && is_positive(&space->parameters[other]) &&
                !(TBP_PUSH(inputs, product, diag) && TBP_PUSH(inputs, ratio, diag)))
                return false;
        }
    }
    return true;
}
