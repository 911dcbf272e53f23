# The same as enter.sh, for fish.
set -gx PATH $HEDDLE_TOOLKIT/bin $PATH
set -gx LD_LIBRARY_PATH $HEDDLE_TOOLKIT/lib64/loaded $HEDDLE_TOOLKIT/lib64 $LD_LIBRARY_PATH
set -gx PYTHONPATH $HEDDLE_SHELL/libexec/heddle/python $PYTHONPATH
functions --copy fish_prompt _heddle_users_prompt
function fish_prompt
    set -l prompt (_heddle_users_prompt | string collect)
    printf '(heddle) %s' $prompt
end
