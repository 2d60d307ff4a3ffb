#!/usr/bin/env bash
# Command lines as a script would have them. The arguments are the clvox command, and 1 if it reads TIFF.
set -euo pipefail
trap 'echo "line $LINENO failed" >&2' ERR
program=$1
here=$(dirname "$0")
clvox() { "$program" "$@"; }

# exits CODE ARGUMENTS
exits() {
  local code=0
  clvox "${@:2}" || code=$?
  ((code == $1))
}

# answers 'KEYS' ARGUMENTS
answers() {
  local json key
  json=$(clvox "${@:2}" --json)
  for key in $1 outputs notes warnings error; do [[ $json == *"\"$key\":"* ]] || { echo "no $key in $json" && return 1; }; done
}

while read -r command words; do
  help=$(clvox "$command" --help)
  for word in $words; do
    [[ $help =~ [\ ,|]${word}[[:space:],|] ]] || { echo "clvox $command has lost $word" && exit 1; }
  done
done <"$here/flags.txt"

[[ $(clvox --version) =~ [0-9]+\.[0-9]+\.[0-9]+ ]]
for shell in bash zsh fish; do answers script completion $shell; done
answers 'devices index default name type vendor platform driver compute_units memory largest_buffer local_memory
  largest_group shares_host_memory has_doubles has_images' devices
answers checks selftest --list

orbit=(--geometry orbit.xml)
grid=(--size 16 --spacing 16)
detector=(--detector 32 --pixel 14)
clvox geometry orbit.xml --views 60 --sid 1000 --sdd 1500
clvox phantom "${grid[@]}" "${orbit[@]}" "${detector[@]}" --volume head.mha --projections scan.mha
answers 'ran_on seconds' fdk scan.mha fdk.mha "${orbit[@]}" "${grid[@]}" --memory 512M
clvox fdk scan.mha flags.mha --sid 1000 --sdd 1500 --pixel 14 --center 15.5 "${grid[@]}" --quiet
answers 'largest rms range largest_share rms_share' compare flags.mha fdk.mha --tolerance 1e-4
answers residuals solve scan.mha solved.mha "${orbit[@]}" "${grid[@]}" --method sirt --iterations 2 --residuals
answers 'center tilt' center scan.mha "${orbit[@]}"
clvox preprocess scan.mha lines.mha "${orbit[@]}" --bin 2
clvox sweep scan.mha centers.mha "${orbit[@]}" --centers 15:16:0.5
clvox project head.mha projected.mha "${orbit[@]}" "${detector[@]}"
clvox drr head.mha drr.mha "${orbit[@]}" "${detector[@]}" --rotate 90,0,0

clvox gaussian head.mha smooth.mha --sigma 1,1,0.5 --no-use-spacing
clvox binary-threshold smooth.mha mask.mha --lower 0.5
clvox run head.mha chained.mha gaussian --sigma 1,1,0.5 --no-use-spacing + binary-threshold --lower 0.5
clvox compare chained.mha mask.mha --tolerance 0
clvox label mask.mha labels.mha
answers 'labels label size physical_size centroid first last intensity' label-statistics labels.mha labels.csv
answers 'count minimum maximum sum mean variance' statistics head.mha
answers 'counts edges' histogram head.mha --bins 4
answers 'path format size type components bytes spacing has_spacing origin direction channels times series' info head.mha
exits 1 compare smooth.mha head.mha --tolerance 0
exits 1 gaussian missing.mha out.mha --sigma 1
exits 2 gaussian head.mha out.mha --sigma wide

# What the release wrote. The pixels are the bytes of "ABCDEFGH".
files=(letters.mha letters.dcm)
(($2 == 0)) || files+=(letters.tif letters.ome.tif)
for stored in "${files[@]}"; do
  [[ $(clvox statistics "$here/stored/$stored" --json) == *'"sum":548'* ]]
  clvox compare "$here/stored/$stored" "$here/stored/letters.mha" --tolerance 0
done
clvox geometry again.xml --geometry "$here/stored/orbit.xml"
grep -q '<GantryAngle>240' again.xml
