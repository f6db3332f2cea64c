#pragma once

#include "cli-run.h"
#include "fixtures.h"
#include "synth.h"
