#pragma once

#include "cli-run.h"
#include "faults.h"
#include "fixtures.h"
#include "synth.h"
