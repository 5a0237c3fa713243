export { addMonths, fieldOfDay, truncateToClockUnit, truncateToDateUnit } from "../expression/times";
export { createZone, dayOfRow, setOffsets, shiftZone } from "../expression/zones";
export { civilFromDays, daysFromCivil } from "../input/calendar";
export { allocate, allocateZeroed, release } from "../memory";
