# The clinical measures by Praat's own commands, for each WAV file in a folder.
form Measures
    sentence folder
endform
files = Create Strings as file list: "files", folder$ + "/*.wav"
count = Get number of strings
writeInfoLine: "recording,pitch,pitch_range,pitch_sd,jitter,shimmer,hnr,cpps,f1,f2,",
... "speech_rate,pauses,pause_length"
for file to count
    selectObject: files
    name$ = Get string: file
    sound = Read from file: folder$ + "/" + name$
    rate = Get sampling frequency

    pitch = To Pitch: 0, 75, 600
    median = Get quantile: 0, 0, 0.5, "Hertz"
    low = Get quantile: 0, 0, 0.05, "semitones re 100 Hz"
    high = Get quantile: 0, 0, 0.95, "semitones re 100 Hz"
    sd = Get standard deviation: 0, 0, "semitones"

    selectObject: sound
    pulses = To PointProcess (periodic, cc): 75, 600
    jitter = Get jitter (local): 0, 0, 0.0001, 0.02, 1.3
    plusObject: sound
    shimmer = Get shimmer (local): 0, 0, 0.0001, 0.02, 1.3, 1.6
    selectObject: sound
    To Harmonicity (cc): 0.01, 75, 0.1, 1
    hnr = Get mean: 0, 0

    selectObject: sound
    formant = To Formant (burg): 0.02, 5, 5500, 0.025, 50
    for number to 2
        table = Create Table with column names: "formant", 0, "hertz"
        rows = 0
        for frame to object[pitch].nx
            selectObject: pitch
            time = Get time from frame number: frame
            voiced = Get value in frame: frame, "Hertz"
            selectObject: formant
            hertz = Get value at time: number, time, "hertz", "linear"
            if voiced <> undefined and hertz <> undefined
                selectObject: table
                Append row
                rows += 1
                Set numeric value: rows, "hertz", hertz
            endif
        endfor
        selectObject: table
        f[number] = Get quantile: "hertz", 0.5
    endfor

    selectObject: sound
    intensity = To Intensity: 50, 0, "yes"
    loud = Get quantile: 0, 0, 0.99
    loudest = Get maximum: 0, 0, "Parabolic"
    grid = nowarn To TextGrid (silences): loud - 25 - loudest, 0.3, 0.1, "", "sounding"
    intervals = Get number of intervals: 1
    parts = 0
    first = 0
    sounding = 0
    for interval to intervals
        selectObject: grid
        label$ = Get label of interval: 1, interval
        if label$ = "sounding"
            begin = Get start time of interval: 1, interval
            last = Get end time of interval: 1, interval
            parts += 1
            first = if parts = 1 then begin else first fi
            sounding += last - begin
            selectObject: sound
            part[parts] = Extract part: floor(begin * rate + 0.25) / rate,
            ... floor(last * rate + 0.25) / rate, "rectangular", 1, "no"
        endif
    endfor
    selectObject()
    for number to parts
        plusObject: part[number]
    endfor
    Concatenate
    To PowerCepstrogram: 60, 0.01, 5000, 50
    cpps = Get CPPS: "no", 0.01, 0.001, 60, 330, 0.05, "None", 0.001, 0.05, "Straight", "Robust"

    # A syllable is a loud, voiced peak with a dip on the way to any higher one.
    syllables = 0
    deep = 0
    frames = object[intensity].nx
    for frame from 2 to frames - 1
        level = object[intensity, frame]
        if level >= loud - 25 and level > object[intensity, frame - 1]
        ... and level > object[intensity, frame + 1]
            dip = 1000
            for side to 2
                lowest = level
                at = frame
                while at >= 1 and at <= frames and object[intensity, at] <= level
                    lowest = min(lowest, object[intensity, at])
                    at += 2 * side - 3
                endwhile
                dip = min(dip, level - lowest)
            endfor
            selectObject: intensity
            time = Get time from frame number: frame
            selectObject: pitch
            voiced = Get value at time: time, "Hertz", "linear"
            syllables += dip >= 2 and voiced <> undefined
            deep += dip >= 6 and voiced <> undefined
        endif
    endfor
    seconds = if deep >= 3 then last - first else undefined fi
    paused = seconds - sounding

    appendInfoLine: name$ - ".wav", ",", median, ",", high - low, ",", sd, ",", 100 * jitter, ",",
    ... 100 * shimmer, ",", if sd = undefined then undefined else hnr fi, ",", cpps, ",",
    ... f[1], ",", f[2], ",", syllables / seconds, ",", 100 * paused / seconds, ",",
    ... paused / (parts - 1)
    select all
    minusObject: files
    Remove
endfor
