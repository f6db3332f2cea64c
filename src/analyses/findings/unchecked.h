#pragma once

#include "analyses/findings/survey.h"

/* Returns a sentence for each thing that the trace hides from the rules. Call it after them. */
GPtrArray *kvs_survey_list_unchecked (const KvsSurvey *survey);
