support_dep = kvmscope_dep
