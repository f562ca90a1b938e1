#pragma once

#include "pinion/checkpoint.hpp"
#include "pinion/formats.hpp"
#include "pinion/graph.hpp"
#include "pinion/interpreter.hpp"
#include "pinion/machine.hpp"
#include "pinion/ops.hpp"
#include "pinion/profile.hpp"
#include "pinion/tuning.hpp"
